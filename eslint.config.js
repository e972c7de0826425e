import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "build/"] },
  js.configs.recommended,
  { ignores: ["tests/static/**"], languageOptions: { globals: globals.browser } },
  { files: ["gpt2viz/static/entries/bundle-loader.js"], languageOptions: { sourceType: "script" } },
  { files: ["tests/static/**/*.js"], languageOptions: { globals: globals.nodeBuiltin } },
  {
    rules: {
      // Users' text must never be read as markup.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
