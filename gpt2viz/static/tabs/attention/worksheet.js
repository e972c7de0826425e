// The worksheet as a collapsible section of the Attention tab.
import { createWorksheet as createWorksheetContent } from "../../components/worksheet.js";
import { createDetailSection } from "./detail-section.js";

export function createWorksheet(store, source) {
  const content = createWorksheetContent({ hasWeightTable: true });
  return createDetailSection(store, source, "worksheet", content, content.render);
}
