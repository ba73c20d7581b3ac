// The route search as a policy of its own.
#include "evaluate/routes/routes.hpp"
#include "vacate/evaluate.hpp"

namespace vacate {

Policy routes_policy() {
  Policy policy = [batch = std::uint64_t{0}, seen = Buffer<std::uint16_t>{},
                   mask = Buffer<std::uint8_t>{},
                   scratch = Buffer<std::byte>{}](Rooms& rooms) mutable {
    RouteCall call{.rooms = rooms.size(),
                   .rows = rooms.rows(),
                   .cols = rooms.cols(),
                   .planes = rooms.planes(),
                   .neighbours = rooms.config().neighbours,
                   .format = Format::bfloat16,
                   .device = rooms.device(),
                   .threads = rooms.config().threads};
    if (batch != rooms.identity()) {
      mask = Buffer<std::uint8_t>(call.device, rooms.size() * rooms.cells());
      seen = Buffer<std::uint16_t>(call.device, mask.size() * call.planes);
      scratch = Buffer<std::byte>(call.device, route_scratch_bytes(call));
      batch = rooms.identity();
    }
    rooms.observe({std::as_writable_bytes(seen.span()), call.format, Layout::channels_last});
    call.observation = seen.data();
    call.selected = mask.data();
    draw_routes(call, scratch.span());
    return Action{Mask{mask.span()}};
  };
  return std::move(policy).called("routes");
}

}  // namespace vacate
