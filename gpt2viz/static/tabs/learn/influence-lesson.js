// Lesson 7: the gradient with respect to the first token, by distance, in an RNN, an LSTM and attention.
import { createChart } from "../../components/chart.js";
import { createSlider } from "../../components/controls.js";
import { createRequestPanel } from "../../components/request-panel.js";
import { translateWithTerms } from "../../components/terms.js";
import { t } from "../../i18n/index.js";
import { getFieldChoices } from "../../state/schema.js";
import { getHeadColor, getTheme, onThemeChange } from "../../utils/colors.js";
import { h, setChildren } from "../../utils/dom.js";
import { createInfluenceDiagram, formatInfluence } from "./influence-diagram.js";

const TICK_VALUES = [1, 1e-2, 1e-4, 1e-6];
const Y_AXIS = { range: [-6.1, 0.2], tickvals: TICK_VALUES, ticktext: TICK_VALUES.map(formatInfluence) };

function createPathCard(architecture, influences, distance, color) {
  const stepCount = architecture === "attention" ? 1 : distance;
  const card = h(
    "div",
    { "data-architecture": architecture },
    h("h3", t(`influence.${architecture}`), h("span.hint", t("influence.steps", { count: stepCount }))),
    createInfluenceDiagram(architecture, influences, distance),
    h("p", h("span.statistic", formatInfluence(influences[distance])), h("span.hint", t("influence.remaining"))),
  );
  card.style.setProperty("--path-color", color);
  return card;
}

export function createInfluenceLesson(store) {
  const distances = getFieldChoices("distance");
  const xTitle = t("influence.distance_axis");
  const yTitle = t("influence.value_axis");
  const chart = createChart(yTitle);
  const distanceSlider = createSlider(
    xTitle,
    { min: 0, max: distances.length - 1 },
    (index) => store.update({ distance: distances[index] }),
    "distance",
    (index) => String(distances[index]),
  );
  const cards = h("div.influence-paths", { testid: "influence-paths" });
  const method = h("p.hint", translateWithTerms("influence.method"));
  const content = h("div.result.stack", distanceSlider, cards, h("div.influence-chart", chart, method));
  const panel = createRequestPanel("influence", content, renderResponse);
  let latestResponse = null;

  function renderCards() {
    const createCard = ({ name }, index) =>
      createPathCard(name, latestResponse.values[name], store.state.distance, getHeadColor(index, getTheme()));
    setChildren(cards, latestResponse?.chart.data.map(createCard));
  }

  function renderResponse(response) {
    const { data, layout } = response.chart;
    latestResponse = response;
    renderCards();
    const figure = {
      data: data.map((trace) => ({ ...trace, text: trace.y.map(formatInfluence), hovertemplate: "%{text}" })),
      layout: { ...layout, yaxis: { ...layout.yaxis, ...Y_AXIS } },
    };
    return chart.render(figure, { xTitle, yTitle, seriesKeyPrefix: "influence" });
  }

  onThemeChange(cards, renderCards);
  panel.render = ({ distance }) => {
    distanceSlider.setValue(distances.indexOf(distance));
    renderCards();
    panel.setRequest({});
  };
  panel.getLink = () => ({ changes: { sort: "distance" }, targetTestId: "heads" });
  return panel;
}
