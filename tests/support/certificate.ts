import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { programs } from "../../scripts/programs.ts";
import { scratchDir } from "./console.ts";

const REQUEST =
  "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=playtwin -addext subjectAltName=IP:127.0.0.1";

/** The files of a self-signed certificate for 127.0.0.1, and the flags that give it to a console. */
export function selfSigned(): { cert: string; args: string[] } {
  const dir = scratchDir();
  const [cert, key] = [join(dir, "cert.pem"), join(dir, "key.pem")];
  execFileSync(programs.openssl(), [...REQUEST.split(" "), "-out", cert, "-keyout", key], { stdio: "ignore" });
  return { cert, args: ["--tls-cert", cert, "--tls-key", key] };
}
