// Loads the view schema from its Python declaration.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const REPOSITORY_ROOT = fileURLToPath(new URL("../../", import.meta.url));
const PRINT_SCHEMA =
  "import json; from gpt2viz.views.schema import get_view_schema; print(json.dumps(get_view_schema()))";

export function loadViewSchema() {
  const interpreter = process.env.PYTHON || ".venv/bin/python";
  return JSON.parse(execFileSync(interpreter, ["-c", PRINT_SCHEMA], { cwd: REPOSITORY_ROOT, encoding: "utf8" }));
}
