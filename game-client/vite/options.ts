/** The options of the Vite plug-in. */
export interface PlaytwinOptions {
  /** The port of the console on this machine, which is started if none runs there. 4800 by default; 0 takes a free one. */
  port?: number;
  /** In place of `port`, the address of a console, such as a team's. By default `PLAYTWIN_SERVER`. */
  server?: string;
  /** A device's token, for a console with logins. Only development pages get it. */
  token?: string;
  /** By default the package's version and the git commit. */
  build?: string;
  /** With this, `vite build` sends the console the build's source maps for that game, and keeps them out of the site. */
  sourceMaps?: { game: string };
  /** The data folder of a console that is started. By default `~/.playtwin/console-PORT`. */
  data?: string;
  /** Its port for MQTT over TCP. By default 1883, or a free one if that is taken. */
  mqttPort?: number;
}
