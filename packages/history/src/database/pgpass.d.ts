declare module "pgpass" {
  /** Looks a password up in the user's `.pgpass`, as `psql` does. */
  export default function pgpass(
    connection: { host?: string; port?: number; database?: string; user?: string },
    done: (password: string | undefined) => void,
  ): void;
}
