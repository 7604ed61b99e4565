name: Set up cranecl
description: Makes cranecl, an OpenCL driver for CPUs, the only OpenCL platform for the rest of a Linux job
inputs:
  tarball:
    description: The path of a cranecl tarball. Without one, the driver is built from this action's source and cached.
    default: ""
runs:
  using: composite
  steps:
    - id: source
      if: inputs.tarball == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.* build.rs src icd runtime compiler -type f -print0 | sort -z | xargs -0 sha256sum | sha256sum)
        echo "key=cranecl-$(uname -m)-$(getconf GNU_LIBC_VERSION | tr -d ' ')-${hash%% *}" >> "$GITHUB_OUTPUT"
    - if: inputs.tarball == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/cranecl/bin
        key: ${{ steps.source.outputs.key }}
    - shell: bash
      env:
        TARBALL: ${{ inputs.tarball }}
      run: |
        prefix=$RUNNER_TEMP/cranecl
        mkdir -p "$prefix/bin"
        if [ -n "$TARBALL" ]; then
          tar -xzf "$TARBALL" -C "$prefix/bin" --strip-components=1 --wildcards '*/cranecl'
        elif [ ! -x "$prefix/bin/cranecl" ]; then
          (
            # In a copy outside the workspace, the caller's toolchain file and Cargo settings don't apply.
            source=$(mktemp -d "$RUNNER_TEMP/cranecl-source.XXXXXX")
            trap 'rm -rf "$source"' EXIT
            cd "$GITHUB_ACTION_PATH"
            cp -R Cargo.* build.rs src icd runtime compiler tests "$source"
            cd "$source"
            unset RUSTUP_TOOLCHAIN RUSTFLAGS CARGO_ENCODED_RUSTFLAGS CARGO_BUILD_TARGET CARGO_TARGET_DIR
            needed=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
            present=$(cargo --version | cut -d ' ' -f 2) || present=
            if ! printf '%s\n' "$needed" "$present" | sort --version-sort --check=quiet; then
              rustup toolchain install --no-self-update --profile minimal "$needed"
              export RUSTUP_TOOLCHAIN=$needed
            fi
            cargo install --locked --force --root "$prefix" --path .
          )
        fi
        if ! /sbin/ldconfig -p | grep -F libOpenCL.so.1 > /dev/null; then
          as_root=()
          [ "$(id -u)" = 0 ] || as_root=(sudo)
          "${as_root[@]}" apt-get update -qq
          "${as_root[@]}" apt-get install -y -qq --no-install-recommends ocl-icd-libopencl1
        fi
        echo "$prefix/bin" >> "$GITHUB_PATH"
        "$prefix/bin/cranecl" env --format file --prefix "$prefix" >> "$GITHUB_ENV"
