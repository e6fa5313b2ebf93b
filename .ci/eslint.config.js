import js from "@eslint/js";
import compat from "eslint-plugin-compat";
import globals from "globals";
import manifest from "./package.json" with { type: "json" };

// The plugin knows no types, so it misses what an element has. tsconfig.json covers arrays and strings.
const TOO_NEW = ["checkVisibility", "getAnimations", "inert", "replaceChildren", "requestSubmit", "showModal", "showPopover"];

export default [
  js.configs.recommended,
  {
    ...compat.configs["flat/recommended"],
    files: ["client/**/*.js"],
    languageOptions: { globals: globals.browser, ecmaVersion: 2019 }, // Chromium 79 has no ?. or ??.
    settings: { browsers: manifest.browserslist, ignoreConditionalChecks: true },
    rules: {
      "compat/compat": "error",
      "no-restricted-properties": ["error", ...TOO_NEW.map((property) => ({ property }))],
    },
  },
  { files: ["client/**/old.js"], languageOptions: { ecmaVersion: 5, sourceType: "script" } },
  { files: ["{bench,examples}/**"], languageOptions: { globals: globals.node } },
  {
    rules: {
      eqeqeq: "error",
      "no-unused-vars": ["error", { ignoreRestSiblings: true, varsIgnorePattern: "^_$" }],
      "prefer-const": "error",
    },
  },
];
