import "../connections/connections.css";
import { Welcome } from "../connections/welcome.tsx";
import { Trouble } from "./trouble.tsx";

export function FirstRun() {
  return (
    <main className="first-run">
      <h1 className="visually-hidden">Sidewire</h1>
      <Welcome />
      <Trouble />
    </main>
  );
}
