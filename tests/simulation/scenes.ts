const SCENES = ["remote host", "direct model", "hub", "two sharers"];

export const sceneOf = (seed) => SCENES[seed % SCENES.length];
