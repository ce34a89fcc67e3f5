import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000, interval: 50 } },
    // Most of a test's time goes to waiting for a process, so four files run side by side on any machine.
    maxWorkers: 4,
    // Each file stops its processes and removes its files, so files can share the modules that they load.
    isolate: false,
    // kube-apiserver, etcd and Helm live for seconds here, and collecting their garbage is much of what they do.
    env: { GOGC: '400' },
    projects: [
      {
        extends: true,
        test: { name: 'unit', include: ['src/**/*.test.ts', 'test/unit/**/*.test.ts'] },
      },
      { extends: true, test: { name: 'package', include: ['test/package/**/*.test.ts'] } },
      { extends: true, test: { name: 'kind', include: ['test/kind/**/*.test.ts'] } },
      { extends: true, test: { name: 'cli', include: ['test/cli/**/*.test.ts'] } },
      {
        extends: true,
        test: {
          name: 'integration',
          include: ['test/integration/**/*.test.ts', 'test/e2e/**/*.test.ts', 'test/compat/**/*.test.ts'],
          globalSetup: ['test/support/install-programs.ts'],
        },
      },
    ],
  },
});
