import { defineConfig } from "@playwright/test";

/** The limits only end a hang: no test measures time. */
export default defineConfig({
  timeout: 180_000,
  expect: { timeout: 30_000 },
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  testMatch: "*.spec.ts",
  projects: [
    { name: "e2e", testDir: "tests/e2e" },
    { name: "interop", testDir: "tests/interop" },
  ],
});
