import { type ProtoFile, protoLimits } from "../../../shared/api/payload-formats.ts";

/** Unlike `file.text()`, this follows a byte order mark, and so reads Windows' UTF-16 too. */
const textOf = (file: File): Promise<string> =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsText(file);
  });

/** Adds the chosen files, replacing any of the same name. From a folder, only the .proto files are taken. */
export async function withChosen(files: ProtoFile[], chosen: File[]): Promise<ProtoFile[]> {
  const wanted = chosen.filter(({ name, webkitRelativePath }) => !webkitRelativePath || /^[^.].*\.proto$/i.test(name));
  if (wanted.length === 0) throw new Error("That folder has no .proto file.");
  const { maxFiles, maxChars } = protoLimits;
  if (wanted.length > maxFiles || wanted.reduce((sum, { size }) => sum + size, 0) > maxChars) {
    throw new Error(
      `A format takes up to ${maxFiles} files and ${maxChars / 2 ** 20} MB. Choose only those that it needs.`,
    );
  }
  const added = await Promise.all(
    wanted.map(async (file) => ({ name: file.webkitRelativePath || file.name, text: await textOf(file) })),
  );
  const names = new Set(added.map(({ name }) => name));
  return [...files.filter(({ name }) => !names.has(name)), ...added];
}
