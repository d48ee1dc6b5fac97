/** The folder that holds a folder of files for each agent. */
export const TEMPLATES: string;
