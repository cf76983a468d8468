import { Component, type ReactNode } from "react";
import { type Problem, problemOf } from "../../lib/model/problem.ts";
import { ProblemNotice } from "../ui/problem.tsx";

/** Keeps one thing that cannot be drawn from blanking the whole panel. */
export class Boundary extends Component<{ children: ReactNode }, { problem?: Problem }> {
  override state: { problem?: Problem } = {};

  static getDerivedStateFromError(error: unknown) {
    return { problem: problemOf(error) };
  }

  override render() {
    return this.state.problem ? <ProblemNotice problem={this.state.problem} /> : this.props.children;
  }
}
