// Aedes as its README sets it up, storing nothing: stock-aedes.ts TCP_PORT WEBSOCKET_PORT
import { once } from "node:events";
import { createServer } from "node:net";
import { Aedes } from "aedes";
import { createWebSocketStream, WebSocketServer } from "ws";

const [tcpPort, wsPort] = process.argv.slice(2).map(Number);
const host = "127.0.0.1";
const aedes = await Aedes.createBroker();
const tcp = createServer({ noDelay: true }, (socket) => aedes.handle(socket)).listen(tcpPort, host);
const webSockets = new WebSocketServer({ host, port: wsPort });
webSockets.on("connection", (socket, request) => aedes.handle(createWebSocketStream(socket), request));
await Promise.all([once(tcp, "listening"), once(webSockets, "listening")]);
console.log("ready");
