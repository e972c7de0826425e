import { createHoverLabelStyle, createPlot } from "./plot.js";

/** Displays vectors as rows of colored cells. Strips with the same `labelWidth` align, with or without labels. */
export function createVectorStrip(label, { testid, rowHeight = 18, labelWidth = 0 } = {}) {
  const element = createPlot("strip", label, testid);
  element.render = ({ data, layout }) => {
    const previousHeight = element.style.height;
    element.style.height = `${data[0].z.length * rowHeight + 2}px`;
    const isResized = element.style.height !== previousHeight;
    const layoutOverrides = {
      yaxis: { ...layout.yaxis, ticks: "", dtick: 1, automargin: false, tickfont: { size: 11 } },
      hoverlabel: createHoverLabelStyle(),
      margin: { l: labelWidth, r: 0, t: 1, b: 1 },
    };
    return element.setFigure(() => ({ data, layout: { ...layout, ...layoutOverrides } }), isResized);
  };
  return element;
}
