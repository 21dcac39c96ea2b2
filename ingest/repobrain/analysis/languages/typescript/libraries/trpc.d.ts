// for: @trpc/server @trpc/client @trpc/react-query @trpc/react-query/rsc @trpc/next
// for: @trpc/tanstack-react-query
// A client has the members of its router, and each way to use a procedure calls its function.
export * from 'elsewhere'
interface Ways<F> {
  query: F; mutate: F; subscribe: F; fetch: F; prefetch: F
  useQuery: F; useSuspenseQuery: F; useInfiniteQuery: F; useSuspenseInfiniteQuery: F
  useMutation: F; useSubscription: F
  queryOptions: F; infiniteQueryOptions: F; mutationOptions: F; subscriptionOptions: F
}
type Procedure<F> = F | Ways<F>
interface Request<C> extends Elsewhere { ctx: C }
interface Builder<C> extends Elsewhere {
  input(schema: unknown): this
  output(schema: unknown): this
  meta(meta: unknown): this
  concat(other: unknown): this
  use(middleware: (request: Request<C>) => unknown): this
  query<F>(resolver: F | ((request: Request<C>) => unknown)): Procedure<F>
  mutation<F>(resolver: F | ((request: Request<C>) => unknown)): Procedure<F>
  subscription<F>(resolver: F | ((request: Request<C>) => unknown)): Procedure<F>
}
type Router<R> = R | { createCaller(context: unknown): R }
interface Root<C> extends Elsewhere {
  context<D>(): Root<D | Awaited<ReturnType<D>>>
  meta(): this
  create(options?: unknown): this
  procedure: Builder<C>
  router<R>(procedures: R): Router<R>
  mergeRouters<A, B, D, E>(a: A, b: B, d?: D, e?: E): A | B | D | E
  createCallerFactory<R>(router: R): (context: unknown) => R
}
export const initTRPC: Root<unknown>
declare function client<R>(options?: unknown): R | { useUtils(): R }
export { client as createTRPCClient, client as createTRPCProxyClient, client as createTRPCReact }
export { client as createTRPCNext, client as createTRPCOptionsProxy }
export function createTRPCContext<R>(): { useTRPC(): R; useTRPCClient(): R }
export function createHydrationHelpers<R>(caller: unknown, client: unknown): { trpc: R }
