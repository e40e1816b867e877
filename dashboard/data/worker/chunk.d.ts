/** See vite.config.ts. */
declare module "*?chunk" {
  const url: string;
  export default url;
}
