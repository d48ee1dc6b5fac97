/** A long list of words is easier to read as one text, with spaces between them. */
export const wordSet = (words: string): Set<string> => new Set(words.split(" "));
