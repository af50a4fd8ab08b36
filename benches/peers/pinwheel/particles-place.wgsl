fn displace(in: Vertex) -> Vertex {
    var moved = in;
    moved.position = item_places(in.index).xyz;
    return moved;
}
