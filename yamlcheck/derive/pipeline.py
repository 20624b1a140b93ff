"""The order in which the passes run. Order is behaviour: passes overwrite keys, and the first stop ends the derivation.

Read without the `until` lines, this is upstream's head. Read without the `since` lines, it is July 2026.
"""

from functools import lru_cache
from typing import Final, NamedTuple

from . import custom_kernels
from .compute import accumulators, allocation, conversions, hardware, instructions, mx, mx_blocks, xf32
from .lds import budget, interleave, layout, pad_addresses, padding, padding_gfx1250, paired, reads, sizes, tdm_padding
from .loads import addressing, cache, counts, direct_to_lds, direct_to_vgpr, grid, order, swizzle, transposes, widths
from .loop import custom_schedule, half_prefetch, main, prefetch_pair, read_schedule, schedule, tail
from .model.state import Pass
from .stores import atomic_dest, epilogue, peers, remap, shuffle
from .stores import widths as store_widths
from .subtile import geometry, kernel, scales, strips
from .tdm import iterate, transport
from .tdm import store as tdm_store
from .tiles import dot2, limits, operands, shape, vectors
from .work import clusters, mapping, persistent, policy, resident_a, split_limits, split_u, stream_k


class Conditional(NamedTuple):
    """Passes that run only in the revisions with an entry of `changes.json`, or only in those without."""

    change: str
    wanted: bool
    passes: tuple[Pass, ...]


def since(change: str, *passes: Pass) -> Conditional:
    return Conditional(change, True, passes)


def until(change: str, *passes: Pass) -> Conditional:
    return Conditional(change, False, passes)


Steps = list[Pass | Conditional]

BEFORE_DEPTH: Final[Steps] = [
    # Loading
    since("execution-policy", policy.load_policy, policy.argument_versions),
    since("all-to-all-modes", peers.exchange_problem),
    since("register-allocation", allocation.allocation_mode),
    since("device-scalar-alpha", epilogue.device_alpha),
    since("host-tiled-scales", mx.host_tiled_scales),
    since("custom-kernel-mapping", custom_kernels.described_kernel),
    until("custom-kernel-mapping", custom_kernels.kernel_source),
    hardware.target_isa,
    since("peer-output", peers.peer_output),
    since("single-pass-amax", epilogue.whole_tile_amax),
    since("one-sided-mx", mx_blocks.one_sided_scales),
    # The tile
    hardware.hardware_defaults,
    xf32.xf32_mode,
    since("prefetch-pair", prefetch_pair.prefetch_depths),
    schedule.scheduler,
    since("instruction-prefetch-modes", hardware.absolute_prefetch),
    shape.batching,
    since("gfx1250-strided-batches", addressing.plain_addressing),
    limits.sane_sizes,
    shape.thread_tile,
    shape.thread_count,
    since("amax-wave-count", epilogue.amax_waves),
    shape.macro_tile,
    dot2.dot2_choice,
    dot2.dot2_split,
    instructions.dual_fmac,
    tail.mx_summation_multiple,
    tail.direct_to_lds_request,
    tail.tail_loads,
    order.direct_read_order,
    # Subtiles
    kernel.subtile_choice,
    since("subtile-dual-period", scales.dual_period_request),
    kernel.subtile_depth,
    kernel.subtile_layouts,
    kernel.subtile_scale_loads,
    kernel.subtile_main_loop,
    kernel.subtile_work_split,
    kernel.subtile_persistent_prefetch,
    # The division of work
    since("cluster-limits", clusters.cluster_shape),
    clusters.multicast,
    split_u.accumulation,
    since("atomic-dest", atomic_dest.packed_atomics),
    split_u.split_enabled,
    since("fused-all-to-all", peers.fused_exchange),
    since("all-to-all-modes", peers.gathering_kernel),
    split_u.adaptive_arguments,
    since("stream-k-extra-iterations", stream_k.extra_iterations),
    stream_k.stream_k_or_split_u,
    clusters.stream_k_cluster,
    stream_k.stream_k_support,
    since("persistent-clusters", clusters.spatial_cluster),
    since("stream-k-clusters", clusters.cluster_fixup),
    stream_k.data_parallel_only,
    stream_k.atomic_fixup,
    until("queued-persistent-prefetch", persistent.persistent_prefetch_mode),
    persistent.persistent_prefetch_buffers,
    persistent.persistent_prefetch_last_iteration,
    persistent.persistent_prefetch_features,
    stream_k.endless_loop,
    stream_k.work_stealing,
    split_u.workspace,
    since("execution-policy", policy.whole_tiles),
    since("atomic-dest", atomic_dest.no_workspace),
    # Instructions
    cache.non_temporal_bit,
    cache.hint_support,
    hardware.wave32_support,
    instructions.matrix_unit,
    instructions.matrix_layout,
    kernel.subtile_wave_tile,
    instructions.matrix_precision,
    since("complex-wmma-schedule", instructions.complex_schedule),
    instructions.interleaved_alpha,
    instructions.withdrawn_instructions,
    xf32.emulation_support,
    instructions.mac_kernel,
    # Operands
    operands.operand_tiles,
    operands.metadata_tile,
    cache.shared_non_temporal,
    cache.hint_encodings,
    mapping.automatic_xcc_mapping,
    addressing.load_defaults,
    addressing.flat_loads,
    schedule.no_load_loop,
    transposes.lds_direction,
    vectors.automatic_vector_widths,
    transposes.transposing_reads,
    since("sparse-layouts", sizes.transposing_metadata_reads),
    schedule.pointer_swap,
    schedule.sub_iterations,
    xf32.emulation_vector_widths,
    operands.sparse_source_order,
    since("store-shuffle", shuffle.shuffled_store),
    vectors.whole_vectors,
    operands.scale_tiles,
    conversions.half_pairs,
    conversions.convert_after_lds,
    conversions.complex_accumulators,
    # The way into LDS
    hardware.optional_instructions,
    mx.scale_transport,
    mx.scale_format,
    mx.scale_format_fits_transport,
    since("subtile-swizzled-scales", scales.swizzled_scales),
    mx.scale_types,
    since("tdm-store", tdm_store.stored_by_tdm),
    transport.tdm_operands,
    since("tdm-layouts", transport.copied_layout),
    since("sparse-layouts", transport.metadata_shares),
    since("queued-persistent-prefetch", persistent.static_tdm_prefetch),
    persistent.persistent_prefetch_with_tdm,
    since("tdm-split-disabled", transport.unsplit_tdm),
    transport.tdm_waves,
    since("tdm-layouts", transport.two_buffers),
    since("tdm-wave-sync", transport.wave_sync),
    since("tdm-fuse", transport.fused_descriptors),
    since("mx-shared-scales", mx_blocks.shared_block_shape),
    main.first_depth,
]

# Whether tiles of this DepthU can be read at all. A search for DepthU repeats these and the next.
READS: Final[Steps] = [
    operands.operand_depths,
    since("subtile-dual-period", scales.scale_period),
    scales.multi_depth,
    since("mx-whole-block-depth", mx_blocks.whole_block_depth),
    geometry.subtile_partitions,
    padding.six_bit_padding,
    since("tdm-padding-phase", tdm_padding.note_automatic_padding),
    iterate.tdm_iterate_mode,
    operands.wave_separate_reads,
    mapping.stagger_stride,
    # Widths
    reads.local_read_widths,
    since("narrow-half-prefetch", half_prefetch.one_step_reads),
    since("mx-block-128", mx_blocks.wide_blocks),
    since("mx-local-read-width", mx.whole_scale_units),
    since("mx-shared-scales", mx_blocks.shared_scale_reads),
    since("equal-local-reads", reads.equal_reads),
    swizzle.swizzled_read_widths,
    widths.global_read_widths,
    widths.scale_read_widths,
    swizzle.swizzled_full_loads,
    swizzle.swizzled_route,
    widths.swappable_read_widths,
    widths.vector_sizes,
    # Loads for each thread
    direct_to_lds.packed_direct_loads,
    counts.load_counts,
    since("swizzle-geometry", swizzle.repeated_loads),
    counts.metadata_load_count,
    counts.ecc_half_loads,
    counts.register_metadata_vectors,
    counts.loadable_widths,
    swizzle.swizzled_split_depth,
    until("subtile-iterate-mode", tdm_padding.subtile_tdm_rows),
]

# Where everything goes, up to the size of the LDS.
LAYOUT: Final[Steps] = [
    operands.positive_depth,
    main.whole_depth_unroll,
    # Results
    store_widths.store_vector_width,
    since("atomic-dest", atomic_dest.paired_stores),
    store_widths.results_per_thread,
    split_limits.local_split_reduction,
    split_limits.global_split_atomics,
    dot2.dot2_limits,
    # Load grids and the tail
    grid.load_tiles,
    grid.metadata_load_tile,
    grid.load_vectors,
    padding.source_kernel_pads,
    until("late-tail-loop", tail.no_tail_loop, tail.tail_in_no_load_loop),
    mapping.persistent_tdm_stagger,
    since("cluster-limits", clusters.unstaggered_cluster),
    since("reuse-across-persistent", resident_a.persistent_reuse),
    # Ways around registers and LDS
    direct_to_vgpr.direct_to_vgpr,
    sizes.metadata_layout,
    direct_to_lds.direct_to_lds,
    direct_to_lds.direct_metadata,
    direct_to_lds.direct_scales,
    direct_to_lds.one_direct_operand,
    until("sparse-layouts", sizes.transposing_metadata_reads),
    # LDS padding: first the blocks, then the pads, then the checks of both
    padding_gfx1250.pads_come_with_blocks,
    since("sparse-layouts", padding.metadata_block),
    padding.pad_blocks,
    tdm_padding.tdm_pad_blocks,
    since("tdm-iterate-limits", iterate.iterated_blocks),
    pad_addresses.blocks_hold_whole_rows,
    pad_addresses.padded_write_addresses,
    until("padding-search", padding_gfx1250.half_bank_shifts),
    padding.lds_pads,
    since("tdm-padding-phase", tdm_padding.shares_in_phase),
    tdm_padding.tdm_pads_need_blocks,
    since("tdm-iterate-limits", iterate.whole_steps),
    since(
        "padding-search", padding_gfx1250.aligned_pads, padding_gfx1250.scale_paddings, padding_gfx1250.written_blocks
    ),
    # Scheduling
    read_schedule.lds_write_code,
    read_schedule.scale_shadow_limit,
    read_schedule.reads_over_barrier,
    read_schedule.address_increments,
    # LDS buffers
    sizes.lds_sizes,
    since("prefetch-pair", prefetch_pair.late_refill),
    since("tdm-third-buffer", layout.two_buffers_only),
    layout.buffer_count,
    layout.first_buffer,
    interleave.plan_interleave,
    layout.further_buffers,
    interleave.settle_interleave,
    budget.reduction_lds,
    budget.occupancy_floor,
    layout.choose_single_buffer,
    interleave.late_interleave,
    since("b-rotation", paired.rotated_reads),
    layout.single_buffer,
    since("paired-buffers", paired.pair_buffers),
    budget.main_loop_lds,
    # Stores, and the LDS of the epilogue
    store_widths.store_batches,
    store_widths.partial_sum_prefetch,
    remap.automatic_remap,
    grid.whole_loads,
    since("subtile-transposed-fp4", strips.masked_edges),
    since("guarded-transpose-loads", transposes.shifted_transpose_loads),
    remap.remap_takes_plain_results,
    direct_to_lds.direct_sparse_prefetch,
    accumulators.sparse_accumulation,
    accumulators.accumulator_clearing,
    accumulators.accumulator_registers,
    remap.remap_kernel_kind,
    remap.remap_width,
    remap.remap_lds,
    budget.epilogue_lds,
    since("separate-epilogue-lds", budget.epilogue_past_tiles),
    since("tdm-store", tdm_store.staged_tile),
    budget.lds_limit,
]

AFTER_DEPTH: Final[Steps] = [
    # The main loop
    main.loop_steps,
    main.local_prefetch,
    main.mac_prefetch,
    since("double-local-prefetch", main.clustered_double_prefetch),
    main.prefetched_reads,
    cache.cache_prefetch_support,
    since("gl2-prefetch", cache.cache_prefetch_kernel),
    until("gl2-prefetch", cache.cache_prefetch_split),
    cache.cache_prefetch_problem,
    main.deep_prefetch,
    transposes.something_to_transpose,
    since("narrow-half-prefetch", half_prefetch.unclustered_reads),
    main.wide_reads,
    order.read_pace,
    addressing.instruction_offsets,
    order.alternating_reads,
    transposes.transposing_pointer_swap,
    addressing.edge_handling,
    addressing.shiftable_loads,
    addressing.scalar_offsets,
    # The epilogue
    epilogue.auxiliary_output,
    since("execution-policy", epilogue.persistent_auxiliary_output),
    epilogue.activation,
    epilogue.bias_gradient,
    epilogue.scaling,
    split_u.single_kernel_reduction,
    hardware.argument_preload,
    # The schedule
    schedule.local_read_latency,
    since("late-tail-loop", transposes.sub_byte_edges, mx.whole_scale_blocks),
    since("all-to-all-modes", peers.gathered_depth),
    since("late-tail-loop", tail.no_tail_loop, tail.tail_in_no_load_loop),
    half_prefetch.half_prefetch_operands,
    half_prefetch.half_prefetch_persistence,
    half_prefetch.half_prefetch_loop,
    half_prefetch.half_prefetch_schedule,
    xf32.direct_emulation,
    custom_schedule.custom_schedule,
    custom_schedule.custom_schedule_features,
    xf32.emulation_schedule,
    order.swapped_reads,
    schedule.expert_scheduling,
    # The last word
    until("late-tail-loop", transposes.sub_byte_edges, mx.whole_scale_blocks),
    since("mx-shared-scales", mx_blocks.shared_scale_edges),
    transposes.transposing_buffers,
    since("reuse-across-persistent", resident_a.resident_operand, resident_a.partial_last_step),
    main.even_local_split,
]


class Stages:
    """The passes of one revision."""

    def __init__(self, changes: frozenset[str]) -> None:
        self.before_depth = _chosen(BEFORE_DEPTH, changes)
        self.reads = _chosen(READS, changes)
        self.layout = _chosen(LAYOUT, changes)
        self.after_depth = _chosen(AFTER_DEPTH, changes)
        self.all = [*self.before_depth, *self.reads, *self.layout, *self.after_depth]


@lru_cache(maxsize=1024)
def stages_for(changes: frozenset[str]) -> Stages:
    return Stages(changes)


def _chosen(steps: Steps, changes: frozenset[str]) -> list[Pass]:
    passes: list[Pass] = []
    for step in steps:
        if not isinstance(step, Conditional):
            passes.append(step)
        elif (step.change in changes) == step.wanted:
            passes += step.passes
    return passes
