export function one<T extends HTMLElement = HTMLElement>(selector: string): T {
  const element = document.querySelector<T>(selector);
  if (!element) throw new Error(`The page has no ${selector}.`);
  return element;
}

export function all<T extends HTMLElement = HTMLElement>(selector: string, root: ParentNode = document): T[] {
  return Array.from(root.querySelectorAll<T>(selector));
}

/** The text nodes under `root`, without those inside elements that match `skipped`. */
export function textNodes(root: Element, skipped?: string): Text[] {
  const nodes: Text[] = [];
  const visit = (node: Node): void => {
    if (node instanceof Text) nodes.push(node);
    else if (!(skipped && node instanceof Element && node.matches(skipped))) {
      for (let child = node.firstChild; child; child = child.nextSibling) visit(child);
    }
  };
  visit(root);
  return nodes;
}

export const textOf = (nodes: Text[]): string => nodes.map(({ data }) => data).join("");
