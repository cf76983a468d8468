import { parseThreadKey } from "../model/thread.ts";
import type { StoredThreadRow as Row } from "./schema.ts";

export const titleOf = (row: Row | undefined) => row?.title || row?.localTitle;

export const hostIdOf = (row: Row) => row.hostId ?? parseThreadKey(row.key).id;

export const isListed = (row: Row | undefined): row is Row => row !== undefined && !row.fresh && !row.deleted;

/** The title by which a search finds it. */
export const listedTitleOf = (row: Row | undefined) => (isListed(row) ? titleOf(row) : undefined);

/** It has an activity, needs, or news to fetch, so a new worker has to know of it. */
export const isActive = (row: Row) => Boolean(row.activity || row.due || row.needs?.length);
