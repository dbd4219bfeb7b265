import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["bin/", "data/", "*-data/"] },
  js.configs.recommended,
  {
    files: ["internal/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "Text stays text: use lib/dom.js." })),
        { object: "Date", property: "now", message: "The device's clock may be wrong: use lib/clock.js." },
      ],
    },
  },
];
