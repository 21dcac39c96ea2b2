// for: react preact/compat solid-js
export * from 'elsewhere'
export function lazy<F>(load: F): Awaited<ReturnType<F>>['default']
