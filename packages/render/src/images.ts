/** Only inline raster images are shown: a remote one would make a request, and SVG can hold a script. */
export function isInlineImage(url: string): boolean {
  const header = /^data:image\/(?:png|jpe?g|gif|webp|avif|bmp);base64,/.exec(url);
  return header !== null && !/[^A-Za-z0-9+/=]/.test(url.slice(header[0].length));
}
