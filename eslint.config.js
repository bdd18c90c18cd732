import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["web/static/vendor/", "cmd/dashboard/testdata/", ".cache/", ".venv/"] },
  js.configs.recommended,
  {
    files: ["web/static/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      // Users' text must never become markup.
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "outerHTML" }, { property: "insertAdjacentHTML" }],
    },
  },
];
