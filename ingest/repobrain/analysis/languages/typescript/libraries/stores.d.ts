// for: pinia @reduxjs/toolkit
export * from 'elsewhere'
export function defineStore<O>(id: string, options: O): () => O['actions'] | ReturnType<O>
interface Slice<O> extends Elsewhere {
  actions: O['reducers']
  selectors: O['selectors']
}
export function createSlice<O>(options: O): Slice<O>
