import js from "@eslint/js";

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  {
    // These share one scope once they are joined, and tsc checks their names against it.
    files: ["crawler/audit/report/page/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
