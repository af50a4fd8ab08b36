fn displace(in: Vertex) -> Vertex {
    let spark = item_sparks(in.index);
    var out = in;
    out.position = spark.xyz;
    out.size = sqrt(max(spark.w, 0));
    out.color = mix(vec4f(1, 0.04, 0.35, 0.9), vec4f(1, 0.45, 0.06, 0.6), spark.w * spark.w);
    return out;
}
