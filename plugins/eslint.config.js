import js from "@eslint/js";
import unsanitized from "eslint-plugin-no-unsanitized";
import globals from "globals";

export default [
  { ignores: ["thunderbird/vendor/"] },
  js.configs.recommended,
  unsanitized.configs.recommended,
  { rules: { "id-denylist": ["error", "one"] } },
  { languageOptions: { globals: { ...globals.browser, messenger: "readonly" } } },
];
