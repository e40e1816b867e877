/** Has the browser save what is at an address. It streams to the disk, and the page holds none of it. */
export function saveFile(href: string, name = ""): void {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
