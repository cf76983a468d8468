export const PLANTS = {};
