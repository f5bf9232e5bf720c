export const setupOperations = {};
