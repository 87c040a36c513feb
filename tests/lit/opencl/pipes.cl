// REQUIRES: spirv-tools, sprig-cl, clang-22
// RUN: sprig cl -O2 %s -o %t.spv && spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --implicit-check-not=Import{{$}} --implicit-check-not=OpFunctionCall
// RUN: sprig cl -O0 %s -o %t.spv && spirv-val %t.spv

// CHECK: OpCapability Pipes
kernel void pipes(read_only pipe int2 from, write_only pipe int2 to, global uint *out)
{
    int2 packet;
    // CHECK: OpReadPipe %uint %{{[^ ]+}} %{{[^ ]+}} %uint_8 %uint_8
    read_pipe(from, &packet);
    // CHECK: OpWritePipe %uint %{{[^ ]+}} %{{[^ ]+}} %uint_8 %uint_8
    write_pipe(to, &packet);
    // CHECK: %[[READING:.+]] = OpReserveReadPipePackets %{{[^ ]+}} %{{[^ ]+}} %uint_5 %uint_8 %uint_8
    reserve_id_t reading = reserve_read_pipe(from, 5);
    // CHECK: OpIsValidReserveId %bool %[[READING]]
    out[0] = is_valid_reserve_id(reading);
    // CHECK: OpReservedReadPipe %uint %{{[^ ]+}} %[[READING]] %uint_3 %
    read_pipe(from, reading, 3, &packet);
    // CHECK: OpCommitReadPipe %{{[^ ]+}} %[[READING]] %uint_8 %uint_8
    commit_read_pipe(from, reading);
    // CHECK: %[[WRITING:.+]] = OpGroupReserveWritePipePackets %{{[^ ]+}} %uint_2 %{{[^ ]+}} %uint_5
    reserve_id_t writing = work_group_reserve_write_pipe(to, 5);
    // CHECK: OpReservedWritePipe %uint %{{[^ ]+}} %[[WRITING]] %uint_3 %
    write_pipe(to, writing, 3, &packet);
    // CHECK: OpGroupCommitWritePipe %uint_3 %{{[^ ]+}} %[[WRITING]]
    sub_group_commit_write_pipe(to, writing);
    // CHECK: OpGetNumPipePackets
    // CHECK: OpGetMaxPipePackets
    out[1] = get_pipe_num_packets(from) + get_pipe_max_packets(to);
}
