/** The names that the manual's examples leave to their reader. */
declare const url: string;
declare const endpoint: string;
declare const token: string;
declare const publicToken: string;
declare const userId: string;
declare const threadId: string;
declare function authorize(request: { headers: Record<string, string> }): { user: string };
declare function NotesHost(
  restored?: unknown,
): import("@assistant-ui/tap").ResourceElement<import("sidewire/host").StatewireHost.Transport>;
