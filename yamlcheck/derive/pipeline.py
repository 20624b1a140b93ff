"""The order of the passes. Order is behaviour: passes overwrite keys, and the first reject ends the derivation."""

from .depth_pipeline import DEPTH_PASSES
from .passes import (
    addressing,
    cache_hints,
    clusters,
    conversions,
    custom_kernels,
    custom_schedule,
    edges,
    epilogue,
    half_prefetch,
    hardware,
    instructions,
    limits,
    load_order,
    main_loop,
    mx_formats,
    operand_tiles,
    persistent_prefetch,
    scheduling,
    split_u,
    stream_k,
    subtile_kernel,
    tail_loop,
    tdm_transport,
    tiles,
    transposes,
    vector_widths,
    workgroup_mapping,
    xf32,
)
from .state import Pass

_TILE: tuple[Pass, ...] = (
    hardware.target_isa,
    hardware.hardware_defaults,
    xf32.xf32_mode,
    scheduling.scheduler,
    tiles.batching,
    limits.sane_sizes,
    tiles.thread_tile,
    tiles.thread_count,
    tiles.macro_tile,
    tiles.dot2_choice,
    tiles.dot2_split,
    tiles.dual_fmac,
    tail_loop.mx_summation_multiple,
    tail_loop.direct_to_lds_request,
    tail_loop.tail_loads,
    load_order.direct_read_order,
)

_SUBTILES: tuple[Pass, ...] = (
    subtile_kernel.subtile_choice,
    subtile_kernel.subtile_depth,
    subtile_kernel.subtile_layouts,
    subtile_kernel.subtile_scale_loads,
    subtile_kernel.subtile_main_loop,
    subtile_kernel.subtile_work_split,
    subtile_kernel.subtile_persistent_prefetch,
)

_DIVISION_OF_WORK: tuple[Pass, ...] = (
    clusters.multicast,
    split_u.accumulation,
    split_u.split_enabled,
    split_u.adaptive_arguments,
    stream_k.stream_k_or_split_u,
    clusters.stream_k_cluster,
    stream_k.stream_k_support,
    stream_k.data_parallel_only,
    stream_k.atomic_fixup,
    persistent_prefetch.persistent_prefetch_mode,
    persistent_prefetch.persistent_prefetch_buffers,
    persistent_prefetch.persistent_prefetch_last_iteration,
    persistent_prefetch.persistent_prefetch_features,
    stream_k.endless_loop,
    stream_k.work_stealing,
    split_u.workspace,
)

_INSTRUCTIONS: tuple[Pass, ...] = (
    cache_hints.non_temporal_bit,
    cache_hints.hint_support,
    hardware.wave32_support,
    instructions.matrix_unit,
    instructions.matrix_layout,
    subtile_kernel.subtile_wave_tile,
    instructions.matrix_precision,
    instructions.interleaved_alpha,
    instructions.withdrawn_instructions,
    xf32.emulation_support,
    instructions.mac_kernel,
)

_OPERANDS: tuple[Pass, ...] = (
    operand_tiles.operand_tiles,
    operand_tiles.metadata_tile,
    cache_hints.shared_non_temporal,
    cache_hints.hint_encodings,
    workgroup_mapping.automatic_xcc_mapping,
    addressing.load_defaults,
    addressing.flat_loads,
    scheduling.no_load_loop,
    transposes.lds_direction,
    vector_widths.automatic_vector_widths,
    transposes.transposing_reads,
    scheduling.pointer_swap,
    scheduling.sub_iterations,
    xf32.emulation_vector_widths,
    operand_tiles.sparse_source_order,
    vector_widths.whole_vectors,
    operand_tiles.scale_tiles,
    conversions.half_pairs,
    conversions.convert_after_lds,
    conversions.complex_accumulators,
)

_TRANSPORT: tuple[Pass, ...] = (
    hardware.optional_instructions,
    mx_formats.scale_transport,
    mx_formats.scale_format,
    mx_formats.scale_format_fits_transport,
    mx_formats.scale_types,
    tdm_transport.tdm_operands,
    persistent_prefetch.persistent_prefetch_with_tdm,
    tdm_transport.tdm_waves,
)

_MAIN_LOOP: tuple[Pass, ...] = (
    main_loop.loop_steps,
    main_loop.local_prefetch,
    main_loop.mac_prefetch,
    main_loop.prefetched_reads,
    main_loop.cache_prefetch_support,
    main_loop.cache_prefetch_split,
    main_loop.cache_prefetch_problem,
    main_loop.deep_prefetch,
    transposes.something_to_transpose,
    main_loop.wide_reads,
    load_order.read_pace,
    addressing.instruction_offsets,
    load_order.alternating_reads,
    transposes.transposing_pointer_swap,
    edges.edge_handling,
    edges.shiftable_loads,
    addressing.scalar_offsets,
)

_EPILOGUE: tuple[Pass, ...] = (
    epilogue.auxiliary_output,
    epilogue.activation,
    epilogue.bias_gradient,
    epilogue.scaling,
    split_u.single_kernel_reduction,
    hardware.argument_preload,
)

_SCHEDULE: tuple[Pass, ...] = (
    scheduling.local_read_latency,
    half_prefetch.half_prefetch_operands,
    half_prefetch.half_prefetch_persistence,
    half_prefetch.half_prefetch_loop,
    half_prefetch.half_prefetch_schedule,
    xf32.direct_emulation,
    custom_schedule.custom_schedule,
    custom_schedule.custom_schedule_features,
    xf32.emulation_schedule,
    load_order.swapped_reads,
    scheduling.expert_scheduling,
)

_LAST_WORD: tuple[Pass, ...] = (
    transposes.sub_byte_edges,
    mx_formats.whole_scale_blocks,
    transposes.transposing_buffers,
    main_loop.even_local_split,
)

PASSES: tuple[Pass, ...] = (
    custom_kernels.kernel_source,
    *_TILE,
    *_SUBTILES,
    *_DIVISION_OF_WORK,
    *_INSTRUCTIONS,
    *_OPERANDS,
    *_TRANSPORT,
    main_loop.first_depth,
    *DEPTH_PASSES,  # global reads, LDS layout and stores
    *_MAIN_LOOP,
    *_EPILOGUE,
    *_SCHEDULE,
    *_LAST_WORD,
)
