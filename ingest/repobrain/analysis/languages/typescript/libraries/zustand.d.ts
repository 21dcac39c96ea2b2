// for: zustand zustand/vanilla zustand/traditional zustand/middleware zustand/middleware/immer
// T is the declared type of a store's state, and S the object that its initializer returns.
export * from 'elsewhere'
interface Store<S> extends Elsewhere {
  (): S
  <U>(selector: (state: S) => U, equal?: unknown): U
  getState(): S
  getInitialState(): S
}
type Getter<T> = () => T
export function create<T, S>(initializer: (set: Elsewhere, get: Getter<T>) => S | T): Store<S | T>
export function create<T>(): <S>(initializer: (set: Elsewhere, get: Getter<T>) => S) => Store<S | T>
export function useStore<S, U>(store: Store<S>, selector: (state: S) => U): U
declare function middleware<F>(initializer: F, options?: unknown): F
export function combine<A, F>(state: A, initializer: F): () => A | ReturnType<F>
export { create as default, create as createStore, create as createWithEqualityFn }
export { middleware as devtools, middleware as persist, middleware as immer }
export { middleware as subscribeWithSelector }
