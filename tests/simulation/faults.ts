/** Faults that strike where they can, each with its chance there when a history has it at full strength. */
export const RATES = {
  "drop before admission": 0.3,
  "drop after admission": 0.3,
  "lost answer": 0.2,
  "late frame": 0.2,
  "half-open socket": 0.03,
  "slow read": 0.3,
  "port dies before a command": 0.2,
  "port dies after a command": 0.2,
  "death before a commit": 0.04,
  "death after a commit": 0.04,
  "storage fails": 0.04,
  "host dies before a commit": 0.08,
  "host dies after a commit": 0.08,
};

/** Every kind of fault, those that strike between a user's actions included. A run must have seen them all. */
export const FAULTS = [
  ...Object.keys(RATES),
  "storage is full",
  "worker dies",
  "browser restarts",
  "clock jumps",
  "token changes",
  "host restarts",
  "host restarts without its clients' records",
  "host restarts with nothing",
  "hub restarts",
  "daemon dies",
  "session is cleared",
  "sharer dies",
];

/** Longer than any backoff, silence limit and alarm period together. */
export const PATIENCE_MS = 6 * 60_000;

const DAY_MS = 86_400_000;

/**
 * Takes `steps` actions under faults, and then stops the faults. Each history has only some kinds, since with all of
 * them at once the common ones would hide the rare.
 */
export async function storm(world, { steps, act, faults, disk }) {
  const share = world.pick([0.15, 0.3, 0.6]);
  const some = (object) => Object.entries(object).filter(() => world.chance(share));
  world.rates = Object.fromEntries(some(RATES).map(([kind, rate]) => [kind, rate * world.random()]));
  const events = some({ ...faults, "clock jumps": () => world.jump(world.pick([-1, 1]) * world.spread(DAY_MS)) });
  const fills = world.chance(share);
  const paceMs = world.pick([100, 3000, 20_000]);

  for (let step = 0; step < steps; step++) {
    act();
    const waitMs = world.spread(paceMs) - 1;
    const faultAtMs = world.spread(waitMs + 1) - 1;
    await world.run(faultAtMs);
    if (fills && world.chance(disk.isFull ? 0.4 : 0.15)) disk.isFull = !disk.isFull;
    if (events.length > 0 && world.chance(0.2)) {
      const [kind, strike] = world.pick(events);
      world.fire(kind);
      strike();
    }
    await world.run(waitMs - faultAtMs);
  }
  return () => {
    world.rates = {};
    disk.isFull = false;
    world.log("world", "the faults stop");
  };
}
