import { defineConfig } from "@playwright/test";

/** The limits only end a hang: no test measures time. */
export default defineConfig({
  timeout: 180_000,
  expect: { timeout: 30_000 },
  workers: 1,
  // A test that passes only the second time is listed as flaky.
  retries: process.env.CI ? 1 : 0,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  testMatch: "*.spec.ts",
  projects: [
    { name: "e2e", testDir: "tests/e2e" },
    { name: "interop", testDir: "tests/interop" },
    { name: "package", testDir: "tests/package", timeout: 1_800_000 },
  ],
});
