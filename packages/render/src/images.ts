/** Only inline raster images are shown: a remote one would make a request, and SVG can hold a script. */
export function isInlineImage(url: string): boolean {
  const header = /^data:image\/(?:png|jpe?g|gif|webp|avif|bmp);base64,/.exec(url);
  return header !== null && !/[^A-Za-z0-9+/=]/.test(url.slice(header[0].length));
}

/** The address of an image that a folder of notes keeps beside the note. It can lead nowhere else. */
export const isImageFile = (url: string): boolean => /^images\/image-[0-9a-f]{20}\.[a-z]{3,4}$/.test(url);
