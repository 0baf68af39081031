// ROOT runs this first. The macros do little work, so optimising them would only slow the build.
{
   gSystem->SetFlagsOpt("-O0");
   gSystem->SetMakeSharedLib(TString(gSystem->GetMakeSharedLib()).ReplaceAll("-O2", "-O0"));
}
