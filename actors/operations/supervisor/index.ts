export const supervisorOperations = {};
