import { type IncomingHttpHeaders, request } from "node:http";

export const WEBSOCKET_HEADERS = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": Buffer.alloc(16).toString("base64"),
  "sec-websocket-protocol": "mqtt",
};

export interface RawAnswer {
  status?: number;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A request with exactly these headers; `fetch` would not send a Host of our choosing, nor an upgrade. */
export const rawRequest = (url: string, headers: Record<string, string> = {}, method = "GET"): Promise<RawAnswer> =>
  new Promise((resolve, reject) => {
    request(url, { method, headers, agent: false })
      .on("upgrade", (response, socket) => {
        socket.destroy();
        resolve({ status: response.statusCode, headers: response.headers, body: "" });
      })
      .on("response", async (response) => {
        const body = Buffer.concat(await response.toArray()).toString();
        resolve({ status: response.statusCode, headers: response.headers, body });
      })
      .on("error", reject)
      .end();
  });
