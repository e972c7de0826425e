// The attention heatmap. The mask pattern, selection outline, axis titles and legend are DOM elements, because
// plotly is slow to position them.
import { t } from "../../i18n/index.js";
import { getTheme, onThemeChange } from "../../utils/colors.js";
import { h, setText } from "../../utils/dom.js";
import { createPlot } from "../plot.js";
import { computeCells, getAxisTitles, getMaskPolygon } from "./cells.js";
import { createPlotlyFigure } from "./plotly-figure.js";

function createLegend(testid) {
  const gradient = h("i.scale-gradient");
  const minimumLabel = h("span");
  const maximumLabel = h("span");
  const maskLegend = h("span.legend-item", h("i.mask-swatch"), t("heatmap.masked"));
  const cropNote = h("span", { testid: `${testid}-crop` });
  const element = h(
    "div.heatmap-legend.secondary-text",
    h("span.legend-item", minimumLabel, gradient, maximumLabel),
    maskLegend,
    cropNote,
  );
  element.render = ({ text, frame }, cells) => {
    const stops = cells.getColorStops(getTheme()).map(([fraction, color]) => `${color} ${fraction * 100}%`);
    gradient.style.background = `linear-gradient(to right, ${stops})`;
    setText(minimumLabel, cells.scaleMinimum === 0 ? "0" : cells.scaleMinimum.toFixed(2));
    setText(maximumLabel, cells.scaleMaximum === 1 ? "1" : cells.scaleMaximum.toFixed(2));
    maskLegend.hidden = !text.is_causal;
    setText(cropNote, formatCropNote(text, frame));
  };
  return element;
}

/** Returns "" unless the heatmap is zoomed. */
export function formatCropNote(text, frame) {
  const [start, stop] = frame.rows;
  const count = text.queries.labels.length;
  return stop - start < count - text.queries.first_position
    ? t("heatmap.crop", { first: start, last: stop - 1, count })
    : "";
}

/**
 * Calls `onSelect(position)` on a click: with the row or, for a reversed selection, the column.
 * A rendered snapshot may have a `scale`, `{ scaleMinimum, scaleMaximum, getColorStops }`, in place of the weights'.
 */
export function createHeatmap(onSelect, testid) {
  const plot = createPlot("heatmap", t("heatmap"), testid);
  const maskPattern = h("div.mask-pattern");
  const outline = h("div.selection-outline", { hidden: true });
  const xAxisTitle = h("div.axis-title.x-axis");
  const yAxisTitle = h("div.axis-title.y-axis");
  const legend = createLegend(testid);
  const element = h(
    "div.heatmap-figure",
    h("div.heatmap-frame", maskPattern, plot, outline, xAxisTitle, yAxisTitle),
    legend,
  );
  let snapshot = null;
  let cells = null;

  /** Returns the cell index of the first displayed position along the selection's axis, and that axis's range. */
  function getSelectionRange() {
    const { frame } = snapshot.payloads;
    if (!snapshot.selection.isReverse) return { firstCell: 0, positions: frame.rows };
    return { firstCell: cells.earlierColumn ? 1 : 0, positions: frame.columns };
  }

  function positionOutline() {
    const { xaxis, yaxis } = plot._fullLayout ?? {};
    if (!yaxis) return;
    const { firstCell, positions } = getSelectionRange();
    const cellIndex = firstCell + snapshot.selection.position - positions[0];
    const box = { left: xaxis._offset, top: yaxis._offset, width: xaxis._length, height: yaxis._length };
    if (snapshot.selection.isReverse) {
      box.width /= cells.rows[0].length;
      box.left += cellIndex * box.width;
    } else {
      box.height /= cells.rows.length;
      box.top += cellIndex * box.height;
    }
    outline.style.cssText = Object.entries(box)
      .map(([name, length]) => `${name}:${length}px`)
      .join(";");
    outline.hidden = false;
  }

  function positionOverlays() {
    const { xaxis, yaxis } = plot._fullLayout;
    const horizontalStyle = `left:${xaxis._offset}px;width:${xaxis._length}px`;
    const verticalStyle = `top:${yaxis._offset}px;height:${yaxis._length}px`;
    const vertices = getMaskPolygon(cells).map(
      ([x, y]) => `${(100 * x) / cells.rows[0].length}% ${(100 * y) / cells.rows.length}%`,
    );
    maskPattern.style.cssText = `${horizontalStyle};${verticalStyle};clip-path:polygon(${vertices})`;
    maskPattern.hidden = !snapshot.payloads.text.is_causal;
    xAxisTitle.style.cssText = horizontalStyle;
    yAxisTitle.style.cssText = verticalStyle;
    positionOutline();
  }

  function selectClickedCell(event) {
    const { xaxis, yaxis } = plot._fullLayout ?? {};
    if (!yaxis) return;
    const { left, top } = plot.getBoundingClientRect();
    const cellIndex = snapshot.selection.isReverse
      ? xaxis.p2l(event.clientX - left - xaxis._offset)
      : yaxis.p2l(event.clientY - top - yaxis._offset);
    const { firstCell, positions } = getSelectionRange();
    const position = positions[0] + Math.round(cellIndex) - firstCell;
    if (position >= positions[0] && position < positions[1]) onSelect(position);
  }

  function renderFigure() {
    const { payloads, state } = snapshot;
    const { xTitle, yTitle } = getAxisTitles(state.level);
    setText(xAxisTitle, xTitle);
    setText(yAxisTitle, yTitle);
    legend.render(payloads, cells);
    return plot.setFigure((width, height) => createPlotlyFigure(snapshot.payloads.frame.spec, cells, width, height));
  }

  plot.addEventListener("rendered", positionOverlays);
  plot.addEventListener("click", selectClickedCell);
  onThemeChange(element, () => snapshot && renderFigure());

  element.render = async (nextSnapshot) => {
    const { payloads, state } = nextSnapshot;
    const isFigureUnchanged =
      plot._fullLayout && snapshot?.payloads.matrix === payloads.matrix && snapshot.payloads.frame === payloads.frame;
    snapshot = nextSnapshot;
    if (isFigureUnchanged) {
      positionOutline();
      return;
    }
    cells = { ...computeCells(payloads, state.measure), ...nextSnapshot.scale };
    await renderFigure();
  };
  return element;
}
