import { defineConfig } from "vitest/config";

/** The limits only end a hang: no test measures time. */
const project = (name: string, limitMs: number) => ({
  test: { name, include: [`tests/${name}/**/*.test.{ts,tsx}`], testTimeout: limitMs, hookTimeout: limitMs },
});

export default defineConfig({
  test: {
    expect: { requireAssertions: true, poll: { timeout: 30_000, interval: 10 } },
    projects: [project("unit", 60_000), project("simulation", 900_000), project("interop", 900_000)].map((config) => ({
      extends: true,
      ...config,
    })),
  },
});
