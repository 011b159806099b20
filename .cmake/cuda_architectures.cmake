set(SLUICE_CUDA_WITHOUT_GPU "80;86;90;120" CACHE STRING "The architectures to build where there is no GPU")

# Sets `result` to machine code for each GPU of this machine that `nvcc` knows, or else for those of
# SLUICE_CUDA_WITHOUT_GPU, and to PTX that anything from sm_75 on can run. Compiling that PTX costs a program
# tens of seconds at first use, so a package should have machine code for the common cards.
function(sluice_default_architectures result nvcc)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE report RESULT_VARIABLE status ERROR_QUIET TIMEOUT 30)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
  set(chosen "")
  if(status EQUAL 0)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${report}")
    foreach(capability ${capabilities})
      string(REPLACE "." "" number ${capability})
      if(number GREATER_EQUAL 75 AND known MATCHES "sm_${number}\n")
        list(APPEND chosen ${number}-real)
      endif()
    endforeach()
    list(REMOVE_DUPLICATES chosen)
  endif()
  if(NOT chosen)
    foreach(number ${SLUICE_CUDA_WITHOUT_GPU})
      if(known MATCHES "sm_${number}\n")
        list(APPEND chosen ${number}-real)
      endif()
    endforeach()
  endif()
  set(${result} ${chosen} 75-virtual PARENT_SCOPE)
endfunction()
