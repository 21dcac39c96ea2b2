// for: next/dynamic @loadable/component
export * from 'elsewhere'
type Component<M> = M['default'] | M
export default function load<F>(loader: F): Component<Awaited<ReturnType<F>>>
