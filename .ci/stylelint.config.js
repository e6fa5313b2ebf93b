// Holds the styles to the browsers in package.json.

import manifest from "./package.json" with { type: "json" };

// An older browser passes these over, and loses only some polish.
const HARMLESS = [
  "properties.accent-color",
  "properties.overscroll-behavior",
  "properties.scrollbar-color",
  "selectors.focus-visible",
];

export default {
  plugins: ["stylelint-browser-compat"],
  reportNeedlessDisables: true,
  rules: {
    "plugin/browser-compat": [
      true,
      { browserslist: manifest.browserslist, allow: { features: HARMLESS, partialImplementation: true } },
    ],
    // The plugin does not look for these, which are too new as well.
    "declaration-property-value-disallowed-list": {
      "/^overflow/": ["/clip|anywhere/"],
      "/^grid/": ["/subgrid/"],
      "/^(place-|justify-content|align-self)/": ["/(?<!flex-)\\b(start|end)\\b/"],
    },
    "function-disallowed-list": ["light-dark", "round", "mod", "rem", "abs", "sign", "sin", "cos", "pow", "sqrt"],
    "max-nesting-depth": 0,
    "property-disallowed-list": ["translate"],
    "unit-disallowed-list": ["cqw", "cqh", "cqi", "cqb", "cqmin", "cqmax", "lh", "rlh"],
  },
};
