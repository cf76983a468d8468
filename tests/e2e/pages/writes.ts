/** The extension's database on a page, where a test can leave writes half done. */
import { Database } from "../../../lib/store/database.ts";

const database = new Database(indexedDB, () => {});

/** Reads keep it open, and have the browser put what it wrote so far on the disk. Resolves after that many. */
const leaveOpen = (store, reads) =>
  new Promise((resolve) => {
    void database.write([store], async (tx) => {
      await tx.objectStore(store).put(1, "half");
      for (let count = 0; ; count++) {
        await tx.objectStore(store).count();
        if (count === reads) resolve();
      }
    });
  });

Object.assign(globalThis, {
  keep: (value) => database.write(["settings"], (tx) => tx.objectStore("settings").put(value, "kept")),
  kept: () => database.read(["settings"], (tx) => tx.objectStore("settings").get("kept")),
  /** Resolves once the first is under way, and the second has had as long. */
  beginTwoWrites: () => Promise.race([leaveOpen("accepted", 100), leaveOpen("watermarks", 100)]),
});
