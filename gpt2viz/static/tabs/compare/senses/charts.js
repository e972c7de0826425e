// The sense test's three cards: the map of the sentences, their similarities and the gap by layer.
import { createSlider } from "../../../components/controls.js";
import { createPlot } from "../../../components/plot.js";
import { translateWithTerms } from "../../../components/terms.js";
import { t } from "../../../i18n/index.js";
import { getTheme, onThemeChange } from "../../../utils/colors.js";
import { h, setText } from "../../../utils/dom.js";
import { formatFixed } from "../../../utils/format.js";
import { getSignedColors } from "../../../utils/signed-colors.js";
import { createGapFigure, createMapFigure, createSimilarityFigure, getCosineLimit } from "./figures.js";

function createCard(title, control, plot, caption) {
  return h("section.panel", h("div.card-header", h("h2", title), control), plot, h("p.secondary-text", caption));
}

export function createSenseCharts(onLayerChange) {
  const map = createPlot("sense-plot", t("senses.map"), "sense-map");
  const similarities = createPlot("sense-plot", t("senses.similarities"), "sense-similarities");
  const gapChart = createPlot("sense-plot", t("senses.gaps"), "sense-gaps");
  const layerSlider = createSlider(t("layer"), { min: 0, step: 1 }, onLayerChange, "sense-layer");
  const [minimumLabel, maximumLabel] = [h("span"), h("span")];
  const gradient = h("i.scale-gradient");
  const colorLegend = h("span.legend-item.secondary-text", minimumLabel, gradient, maximumLabel);
  const gapValue = h("span.hint.number", { testid: "sense-gap" });
  const element = h(
    "div.result-cards",
    createCard(t("senses.map"), layerSlider, map, t("senses.map.caption")),
    createCard(t("senses.similarities"), colorLegend, similarities, translateWithTerms("senses.similarities.caption")),
    createCard(t("senses.gaps"), gapValue, gapChart, t("senses.gaps.caption")),
  );
  let renderFigures = null;

  gapChart.addEventListener("click", (event) => {
    const { xaxis } = gapChart._fullLayout ?? {};
    if (!xaxis) return;
    const layer = Math.round(xaxis.p2l(event.clientX - gapChart.getBoundingClientRect().left - xaxis._offset));
    if (layer >= 0 && layer < gapChart.data[0].x.length) onLayerChange(layer);
  });
  onThemeChange(element, () => renderFigures?.());

  element.render = (response, groups, layer) => {
    const limit = getCosineLimit(response, layer);
    layerSlider.querySelector("input").max = response.gaps.length - 1;
    layerSlider.setValue(layer);
    setText(minimumLabel, (-limit).toFixed(2));
    setText(maximumLabel, limit.toFixed(2));
    setText(gapValue, t("senses.gap_at", { layer, gap: formatFixed(response.gaps[layer]) }));
    gapChart.parentElement.hidden = response.gaps[0] === null;
    renderFigures = () => {
      const theme = getTheme();
      gradient.style.background = `linear-gradient(to right, ${getSignedColors(theme)})`;
      return Promise.all([
        map.setFigure(() => createMapFigure(response, groups, layer, theme)),
        similarities.setFigure((...size) => createSimilarityFigure(response, groups, layer, theme, ...size)),
        gapChart.setFigure(() => createGapFigure(response, layer, theme)),
      ]);
    };
    return renderFigures();
  };
  return element;
}
