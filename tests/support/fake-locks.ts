/** Web Locks whose holders can die. `client()` is one page's or worker's view, and its `kill()` frees what that one held. */
export class FakeLocks {
  #queues = new Map();

  readonly request = (...args) => this.#request(undefined, args);

  readonly query = async () => ({
    held: [...this.#queues].flatMap(([name, queue]) =>
      queue.flatMap(({ granted, mode }) => (granted ? { name, mode } : [])),
    ),
  });

  client() {
    const client = {
      dead: false,
      request: (...args) => this.#request(client, args),
      kill: () => {
        client.dead = true;
        for (const [name, queue] of [...this.#queues]) {
          for (const claim of queue.filter((claim) => claim.client === client)) this.#drop(name, claim);
        }
      },
    };
    return client;
  }

  #request(client, [name, ...rest]) {
    const callback = rest.pop();
    const { mode = "exclusive", ifAvailable, signal } = rest[0] ?? {};
    return new Promise((resolve, reject) => {
      if (client?.dead) return;
      signal?.throwIfAborted();
      const run = (lock) => Promise.resolve(lock).then(callback);
      const queue = this.#queues.get(name) ?? [];
      if (ifAvailable && !queue.every((other) => shares(other, { mode }))) return resolve(run(null));
      const claim = {
        client,
        mode,
        granted: false,
        grant: () => resolve(run({ name, mode }).finally(() => this.#drop(name, claim))),
      };
      signal?.addEventListener("abort", () => {
        if (claim.granted) return;
        this.#drop(name, claim);
        reject(signal.reason);
      });
      this.#advance(name, [...queue, claim]);
    });
  }

  #drop(name, claim) {
    this.#advance(name, this.#queues.get(name)?.filter((other) => other !== claim) ?? []);
  }

  #advance(name, queue) {
    if (queue.length === 0) this.#queues.delete(name);
    else this.#queues.set(name, queue);
    for (const [i, claim] of queue.entries()) {
      if (i > 0 && !shares(queue[0], claim)) return;
      if (claim.granted || claim.client?.dead) continue;
      claim.granted = true;
      claim.grant();
    }
  }
}

const shares = (a, b) => a.mode === "shared" && b.mode === "shared";
