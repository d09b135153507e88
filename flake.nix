{
  description = "An AI agent in the terminal with one chat that never ends";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";

  outputs =
    { self, nixpkgs }:
    let
      systems = [ "x86_64-linux" "aarch64-linux" "aarch64-darwin" ];
      forEach = f: nixpkgs.lib.genAttrs systems (system: f system nixpkgs.legacyPackages.${system});
      version = self.shortRev or "dev";
    in
    {
      packages = forEach (
        system: pkgs: rec {
          mugen = pkgs.buildGoModule {
            pname = "mugen";
            inherit version;
            src = self;
            vendorHash = "sha256-9T19QABmevnZaJc7P2nvbHCOSHB7KOgeCjMiHDhp4Z4=";
            subPackages = [ "cmd/mugen" ];
            env.CGO_ENABLED = 0;
            ldflags = [ "-s" "-w" "-X main.version=${version}" ];
            doCheck = false; # the tests run Claude Code, which comes from npm
            nativeBuildInputs = [ pkgs.installShellFiles ];
            postInstall = ''
              sh scripts/manuals manuals $out/bin/mugen
              installManPage manuals/mugen.1.gz
              installShellCompletion manuals/mugen.{bash,zsh,fish}
            '';
            meta.mainProgram = "mugen";
          };
          default = mugen;
        }
      );

      apps = forEach (
        system: pkgs: {
          default = {
            type = "app";
            program = pkgs.lib.getExe self.packages.${system}.mugen;
          };
        }
      );

      devShells = forEach (
        system: pkgs: {
          default = pkgs.mkShell {
            packages =
              with pkgs;
              [ go gnumake goreleaser nodejs openssh tmux ] ++ lib.optional stdenv.hostPlatform.isLinux chromium;
          };
        }
      );
    };
}
