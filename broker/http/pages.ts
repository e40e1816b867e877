import { serveStatic } from "@hono/node-server/serve-static";
import { Hono, type MiddlewareHandler } from "hono";
import { distPath } from "../package-files.ts";
import type { HttpEnv } from "./api.ts";

const files = (folder: string, path?: string): MiddlewareHandler =>
  serveStatic({ root: distPath(folder), path, precompressed: true });

/** The dashboard, the games and the SDK's scripts. They hold no data, so they need no token. */
export function pagesApp(): Hono<HttpEnv> {
  const app = new Hono<HttpEnv>();
  app.use(async (c, next) => {
    await next();
    // Vite puts a hash of the content into the name of each asset.
    const lasting = c.res.ok && /^(\/play)?\/assets\//.test(c.req.path);
    c.header("cache-control", lasting ? "public, max-age=31536000, immutable" : "no-cache");
  });
  const notFound: MiddlewareHandler = async (c) => c.json({ error: `There is no page at ${c.req.path}.` }, 404);

  app.get("/play/:game{[\\w-]+}", (c) => c.redirect(`${c.req.path}/${new URL(c.req.url).search}`));
  app.get("/play/*", files("web"), notFound);
  app.get("/sdk/*", files("."), notFound);
  app.get("*", files("web/dashboard"));
  app.get("/assets/*", notFound);
  app.get("*", files("web/dashboard", "index.html"));
  app.all("*", notFound);
  return app;
}
