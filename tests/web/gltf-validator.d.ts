declare module "gltf-validator" {
  export function validateBytes(
    data: Uint8Array,
    options: { maxIssues: number },
  ): Promise<{ issues: { messages: { severity: number }[] } }>;
}
